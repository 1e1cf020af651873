/** What the client gets when a request is refused, late or cancelled. */
@NullMarked
package dev.coppice.autoconfigure.web.response;

import org.jspecify.annotations.NullMarked;
