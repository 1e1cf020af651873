/** Limits that the replicas of a service share, through leases in Redis. */
@NullMarked
package dev.coppice.autoconfigure.fleet;

import org.jspecify.annotations.NullMarked;
