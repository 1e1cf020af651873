/** Makes each delivery of a RabbitMQ listener a root. */
@NullMarked
package dev.coppice.autoconfigure.rabbit;

import org.jspecify.annotations.NullMarked;
