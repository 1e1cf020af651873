/** What only the web server knows or can do, whichever it is. */
@NullMarked
package dev.coppice.autoconfigure.web.server;

import org.jspecify.annotations.NullMarked;
