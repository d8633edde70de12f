/* The style sheet of the HTML page: for phones, print, and dark or light. */
#ifndef RANKTOP_PAGE_HTML_STYLE_H
#define RANKTOP_PAGE_HTML_STYLE_H

extern const char html_style[];

#endif
