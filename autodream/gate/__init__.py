"""The gate's parts. They run after every turn, so they import only light standard modules."""
