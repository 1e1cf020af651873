package dev.coppice.autoconfigure;

import java.util.function.Supplier;

/** What an integration adds to {@code /actuator/runtime}, under {@code key}. */
public record RuntimeDetails(String key, Supplier<Object> value) {}
