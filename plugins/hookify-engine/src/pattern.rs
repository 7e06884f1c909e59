//! Regular expressions and globs as rules use them.
