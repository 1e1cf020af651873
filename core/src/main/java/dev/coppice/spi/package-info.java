/** What integrations need beyond the public API. Start at {@link dev.coppice.spi.Extensions}. */
@NullMarked
package dev.coppice.spi;

import org.jspecify.annotations.NullMarked;
