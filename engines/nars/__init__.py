"""NARS engines: the rule sets of Hsing-Chen Lin, and the reasoners that run them."""
