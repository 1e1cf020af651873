package dev.coppice.autoconfigure.settings;

import java.time.Duration;
import java.util.Map;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties of Kafka, RabbitMQ or JMS.
 *
 * @param enabled Whether the deliveries to this broker's listeners are root scopes, and a send is an effect.
 * @param timeout The deadline of each message or batch that a listener gets. With 0 there is none.
 * @param listeners Timeouts of single listeners, by id. Only the letters and digits of an id matter.
 */
public record BrokerProperties(
        @DefaultValue("true") boolean enabled,
        @Range(min = "0", max = "24h") @DefaultValue("0") Duration timeout,
        @DefaultValue Map<String, ListenerProperties> listeners) {}
