package dev.coppice.autoconfigure.jdbc.pool;

import dev.coppice.spi.Leaf;

/** A {@link Leaf} that is a call on a lent connection. */
public interface PoolStatement {

    /** Returns the pool that lent it. */
    Pool pool();
}
