/** Makes the calls of Boot's HTTP clients leaves, and puts limits on them. */
@NullMarked
package dev.coppice.autoconfigure.httpclient;

import org.jspecify.annotations.NullMarked;
