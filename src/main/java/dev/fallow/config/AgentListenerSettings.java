package dev.fallow.config;

import java.nio.file.Path;

/** The TLS listener for agents on other machines. */
public record AgentListenerSettings(String listen, int port, Path certificate, Path key) {}
