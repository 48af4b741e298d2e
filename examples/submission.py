"""A submission to Kaggle's ConnectX. It wins if it can, blocks if it must, and likes the centre.

noughts run -e connectx:examples/submission.py --game connect4 --suite ladder:25
"""


def makes_a_line(board, column, mark, configuration):
    """Whether `mark` would complete a line if it were dropped into this column."""
    rows, columns = configuration.rows, configuration.columns
    row = max(row for row in range(rows) if board[row * columns + column] == 0)

    def run_length(down, across):
        r, c, length = row + down, column + across, 0
        while 0 <= r < rows and 0 <= c < columns and board[r * columns + c] == mark:
            r, c, length = r + down, c + across, length + 1
        return length

    return any(
        1 + run_length(down, across) + run_length(-down, -across) >= configuration.inarow
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
    )


def agent(observation, configuration):
    board = observation.board
    playable = [column for column in range(configuration.columns) if board[column] == 0]
    for mark in (observation.mark, 3 - observation.mark):
        for column in playable:
            if makes_a_line(board, column, mark, configuration):
                return column
    return min(playable, key=lambda column: abs(column - configuration.columns // 2))
