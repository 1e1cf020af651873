/** A bounded pipeline that refuses when it is full, and drains at shutdown. */
@NullMarked
package dev.coppice.sample.jobs;

import org.jspecify.annotations.NullMarked;
