//! Logs, build folders, gates, output files and watching, as people really have them.
