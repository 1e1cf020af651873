package dev.coppice.autoconfigure.settings;

/** The bean that holds the properties. As a bean of their own, Boot would try to bind them again. */
public record Settings(CoppiceProperties properties) {}
