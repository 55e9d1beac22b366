"""The traffic-perception command, one module per subcommand."""
