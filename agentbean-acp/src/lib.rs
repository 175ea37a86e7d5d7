//! Runs any Agent Client Protocol agent: sessions, streaming, permission modes and clean-up.
