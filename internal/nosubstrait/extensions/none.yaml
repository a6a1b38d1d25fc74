urn: extension:geoberg:none
