package dev.coppice.spi;

import java.util.function.Supplier;

/**
 * A bean that adds a field to {@code /actuator/runtime}.
 *
 * @param key the field's name
 * @param value asked for each answer. It gives records, maps, collections, text and numbers; a duration in a record
 *     becomes a field in milliseconds.
 */
public record EndpointSection(String key, Supplier<Object> value) {}
