/** The runtime's beans. Only the names of the auto-configurations, here and below, are public API. */
@NullMarked
package dev.coppice.autoconfigure;

import org.jspecify.annotations.NullMarked;
