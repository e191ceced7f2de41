"""The checks behind `verify`. They take nothing in a lab on trust, and read nothing outside it."""
