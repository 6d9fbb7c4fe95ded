"""What a web page says about itself. Nothing here fetches, so it runs in any process."""
