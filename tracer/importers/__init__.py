"""A model that a library fitted becomes a run. Each library has a module in libraries/, which fills in a FittedModel.

No library is imported for an object that is handed in. Files are parsed here, and a pickle is never loaded.
"""
