# Only its pictures for notebooks use these, and they would bring hundreds of megabytes.
excludedimports = ["IPython", "graphviz"]
