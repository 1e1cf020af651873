/**
 * What a runtime reports of itself.
 *
 * <p>Snapshots grow. A later release may add components at the end of a record, which keeps its earlier constructors,
 * and constants to an enum. So read a record by its accessors and not by a record pattern, and give a {@code switch}
 * a default.
 */
@NullMarked
package dev.coppice.snapshot;

import org.jspecify.annotations.NullMarked;
