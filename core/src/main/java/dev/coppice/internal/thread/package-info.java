/** A thread's state, the waits that it can be in, and how an interrupt reaches it. Not API. */
@NullMarked
package dev.coppice.internal.thread;

import org.jspecify.annotations.NullMarked;
