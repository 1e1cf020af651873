/** Makes each record or batch of a Kafka listener a root. */
@NullMarked
package dev.coppice.autoconfigure.kafka;

import org.jspecify.annotations.NullMarked;
