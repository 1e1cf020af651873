/** What a service tells the services that it calls, and accepts from its callers. */
@NullMarked
package dev.coppice.autoconfigure.propagation;

import org.jspecify.annotations.NullMarked;
