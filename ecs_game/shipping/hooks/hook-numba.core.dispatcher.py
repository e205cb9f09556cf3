# Its C code imports this.
hiddenimports = ["numba._devicearray"]
