/** Recognises retries, and holds back those that would add to a host's trouble. */
@NullMarked
package dev.coppice.autoconfigure.retry;

import org.jspecify.annotations.NullMarked;
