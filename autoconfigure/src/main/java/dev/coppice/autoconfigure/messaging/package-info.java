/** What the integrations of Kafka, RabbitMQ and JMS have in common. */
@NullMarked
package dev.coppice.autoconfigure.messaging;

import org.jspecify.annotations.NullMarked;
