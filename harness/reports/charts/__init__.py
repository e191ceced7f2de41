"""Charts, as small SVG files that follow the reader's light or dark theme."""
