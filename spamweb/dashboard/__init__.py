"""The pages. Views call plain functions in the apps below, and keep no state of their own."""
