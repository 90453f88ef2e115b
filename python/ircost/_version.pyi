# The build writes the module, from include/ircost/base.h.
__version__: str
