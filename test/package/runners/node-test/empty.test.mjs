// A file with no tests must end, although its server is open.
