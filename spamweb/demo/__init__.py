"""A made-up mailbox for `spamweb demo`. Nothing else in the product knows that it is not real."""
