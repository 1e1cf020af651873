/** What carries virtual threads: Coppice's own work-stealing workers, or the JDK's. Not API. */
@NullMarked
package dev.coppice.internal.scheduler;

import org.jspecify.annotations.NullMarked;
