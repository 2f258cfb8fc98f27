"""Mail files on their way in and out: imports, uploads and exports."""
