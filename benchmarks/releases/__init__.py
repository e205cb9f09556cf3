"""This code against the releases, which are taken from git into a temporary folder."""
