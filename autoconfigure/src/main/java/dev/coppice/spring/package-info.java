/** What a Spring application uses besides the core's API. */
@NullMarked
package dev.coppice.spring;

import org.jspecify.annotations.NullMarked;
