/** Tasks, task sets and races: how they are spawned, run and joined. Not API. */
@NullMarked
package dev.coppice.internal.task;

import org.jspecify.annotations.NullMarked;
