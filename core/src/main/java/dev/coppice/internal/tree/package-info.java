/** Task trees: their nodes, how cancellation reaches a thread, and how a thread waits. Not API. */
@NullMarked
package dev.coppice.internal.tree;

import org.jspecify.annotations.NullMarked;
