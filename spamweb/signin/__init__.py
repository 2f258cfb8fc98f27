"""The ways in: passwords, the site's mail server, two-factor codes, single sign-on and API tokens."""
