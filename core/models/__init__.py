"""The pretrained local models: fetching, compiling and running them."""
