"""What the models of plugins build on. It is loaded only for a program that has a plugin."""
