/** Which timeout, bound, priority and tenant apply to a request. */
@NullMarked
package dev.coppice.autoconfigure.web.rules;

import org.jspecify.annotations.NullMarked;
