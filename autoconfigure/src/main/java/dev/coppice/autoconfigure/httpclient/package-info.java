/** Keeps a cancellation from costing Apache HttpClient's pool a connection. */
@NullMarked
package dev.coppice.autoconfigure.httpclient;

import org.jspecify.annotations.NullMarked;
