/** The servlet filter, and the steps that it takes each dispatch through. */
@NullMarked
package dev.coppice.autoconfigure.web.filter;

import org.jspecify.annotations.NullMarked;
