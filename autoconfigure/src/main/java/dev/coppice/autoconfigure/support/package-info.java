/** Tools for wrapping a library, which know no particular one. */
@NullMarked
package dev.coppice.autoconfigure.support;

import org.jspecify.annotations.NullMarked;
