/** Calls to MongoDB: each is a named wait, a query gets the time left, and a write is an effect. */
@NullMarked
package dev.coppice.autoconfigure.mongo;

import org.jspecify.annotations.NullMarked;
