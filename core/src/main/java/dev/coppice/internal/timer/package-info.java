/** Time: the runtime's clock and its hierarchical timer wheel. Not API. */
@NullMarked
package dev.coppice.internal.timer;

import org.jspecify.annotations.NullMarked;
