/** What the runtime counts and remembers, for snapshots. Not API. */
@NullMarked
package dev.coppice.internal.report;

import org.jspecify.annotations.NullMarked;
