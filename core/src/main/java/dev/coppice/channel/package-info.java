/** Ways for tasks and ordinary threads to talk under backpressure. Every operation is cancel-safe. */
@NullMarked
package dev.coppice.channel;

import org.jspecify.annotations.NullMarked;
