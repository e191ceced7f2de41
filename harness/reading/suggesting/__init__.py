"""A layout to paste into lab.yaml, suggested from the headers and values of a file that none fits."""
