/** The adapter for Tomcat. */
@NullMarked
package dev.coppice.autoconfigure.web.tomcat;

import org.jspecify.annotations.NullMarked;
